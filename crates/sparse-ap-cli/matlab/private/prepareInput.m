function [s, layout] = prepareInput(s, points, hasFeatures)
%PREPAREINPUT The input as it is to be saved, and the words that tell sparse-ap its layout.
%   POINTS counts only if there are no similarities.

  if ~(isnumeric(s) || islogical(s)) || ~isreal(s) || ndims(s) > 2
    error('sparse_ap:usage', 'the input must be a real matrix');
  end
  bytes = 8 * numel(s);
  if issparse(s)
    bytes = 12 * nnz(s) + 4 * size(s, 2);
  end
  if bytes >= 2 ^ 31
    error('sparse_ap:usage', 'the input takes %.1f GB, and at most 2 GiB can be passed on', bytes / 1e9);
  end
  [s, layout] = deal(double(s), {'--variable', 's'});
  if hasFeatures
    return;
  end
  isTriples = ~issparse(s) && size(s, 2) == 3;
  if isTriples && size(s, 1) == 3
    % A 3 x 3 matrix is three triples if its first two columns could be indices.
    ids = s(:, 1:2);
    isTriples = all(ids(:) >= 1 & ids(:) == round(ids(:)));
  end
  if isempty(s)
    s = sparse(points, points);
  elseif isTriples
    layout = [layout, {'--format', 'edges', '--index-base', '1'}];
  elseif size(s, 1) == size(s, 2)
    layout = [layout, {'--format', 'matrix'}];
  else
    error('sparse_ap:usage', 'the similarities must be M x 3 or square, but are %d x %d; for rows of features, give ''points''', ...
          size(s, 1), size(s, 2));
  end
end

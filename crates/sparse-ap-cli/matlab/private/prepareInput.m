function [s, layout] = prepareInput(s, points)
%PREPAREINPUT The similarities as they are to be saved, and the words that tell sparse-ap their layout.
%   POINTS counts only if there are no similarities.

  if ~isreal(s) || ndims(s) > 2
    error('sparse_ap:usage', 'the similarities must be a real matrix');
  end
  s = double(s);
  isTriples = ~issparse(s) && size(s, 2) == 3;
  if isTriples && size(s, 1) == 3
    % A 3 x 3 matrix is three triples if its first two columns could be indices.
    ids = s(:, 1:2);
    isTriples = all(ids(:) >= 1 & ids(:) == round(ids(:)));
  end
  layout = {'--variable', 's'};
  if isempty(s)
    s = sparse(points, points);
  elseif isTriples
    layout = [layout, {'--format', 'edges', '--index-base', '1'}];
  elseif size(s, 1) == size(s, 2)
    layout = [layout, {'--format', 'matrix'}];
  else
    error('sparse_ap:usage', 'the similarities must be M x 3 or square, but are %d x %d', size(s, 1), size(s, 2));
  end
end

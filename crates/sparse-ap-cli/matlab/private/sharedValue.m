function value = sharedValue(s, layout)
%SHAREDVALUE The similarity of all known pairs if they have only one, or else []. It is then the only
%   preference of interest, and without one sparse-ap would replace such values by Jaccard indices.

  % Nearly always the first few differ already, which spares several copies of a large input.
  few = 1:min(size(s, 1), 100);
  if ismember('edges', layout)
    values = knownValues(s(few, :), layout);
  else
    values = knownValues(s(:, few), layout);
  end
  if all(diff(values) == 0)
    values = knownValues(s, layout);
  end
  value = [];
  if ~isempty(values) && all(values == values(1))
    value = values(1);
  end
end

function values = knownValues(s, layout)
  if issparse(s)
    [i, k, values] = find(s);
  elseif ismember('edges', layout)
    [i, k, values] = deal(s(:, 1), s(:, 2), s(:, 3));
  else
    [i, k, values] = deal((1:size(s, 1))', 1:size(s, 2), s);
  end
  values = values(i ~= k & values > -Inf);
end

function [pmin, pmax] = preferenceRange(s, method)
%PREFERENCERANGE The preferences that are worth trying, computed by the sparse-ap command.
%   [PMIN, PMAX] = PREFERENCERANGE(S) takes the similarities as APCLUSTER does. Above PMAX every point
%   stands alone. Below PMIN one cluster is best if all pairs are known. Otherwise PMIN is an estimate,
%   below which the known pairs, and not the preference, set the number of clusters. Without any known
%   pair both are NaN.
%
%   PREFERENCERANGE(S, METHOD) with 'bound' is the same. With 'exact', and if all pairs are known,
%   PMIN is the preference at which two clusters start to beat one. That takes cubic time.
%
%   See also APCLUSTER, APCLUSTERK.

  if nargin < 2
    method = 'bound';
  end
  if ~any(strcmpi(method, {'bound', 'exact'}))
    error('sparse_ap:usage', 'the method must be ''bound'' or ''exact''');
  end
  isExact = strcmpi(method, 'exact');
  [s, layout] = prepareInput(s, 0, false);
  [pmin, pmax] = deal(sharedValue(s, layout));
  if ~isempty(pmin)
    return;
  end
  [file, cleanup] = scratchFolder();
  save(file('input.mat'), 's', '-v6');
  words = [{'info', file('input.mat'), '--only-range', '--directed', '--similarities'}, layout];
  summary = runCommand([words, repmat({'--exact-range'}, 1, isExact)], file);
  range = summary.preference_range;
  if isempty(range)
    [pmin, pmax] = deal(NaN);
  elseif isExact && ~isempty(range.lowest_exact)
    [pmin, pmax] = deal(range.lowest_exact, range.highest);
  else
    [pmin, pmax] = deal(range.lowest, range.highest);
  end
end

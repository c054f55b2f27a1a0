function options = parseOptions(given)
%PARSEOPTIONS Names and values as a struct, with a field for each option of sparse-ap that is on.

  switches = {'nonoise', 'details', 'plot', 'sparse', 'paths', 'squared', 'distinct', 'certify', ...
              'distances', 'directed', 'undirected', 'points', 'standardize', 'exact', 'silhouette'};
  numbers = {'maxits', 'convits', 'dampfact', 'seed', 'effort', 'threads', 'clusters', 'within', ...
             'neighbors', 'merge_to', 'resolution'};
  texts = {'preset', 'metric', 'links', 'report', 'merge_to'};
  vectors = {'weights', 'priority'};
  isText = @(value) ischar(value) || isa(value, 'string');
  options = struct();
  while ~isempty(given)
    if ~isText(given{1})
      error('sparse_ap:usage', 'an option must start with its name');
    end
    [name, value, used] = deal(strrep(lower(char(given{1})), '-', '_'), [], 2);
    if numel(given) > 1
      value = given{2};
    end
    isNumeric = (isnumeric(value) || islogical(value)) && isreal(value) && ~isempty(value);
    if ismember(name, switches)
      used = 1 + isNumeric;
      if ~isNumeric || value
        options.(name) = true;
      end
    elseif ismember(name, numbers) && isNumeric && isscalar(value)
      options.(name) = sprintf('%.17g', full(value));
    elseif ismember(name, texts) && isText(value)
      options.(name) = char(value);
    elseif ismember(name, vectors) && isNumeric && isvector(value)
      options.(name) = full(double(value(:)));
    elseif ismember(name, numbers)
      error('sparse_ap:usage', 'the option %s needs a number', name);
    elseif ismember(name, texts)
      error('sparse_ap:usage', 'the option %s needs a text', name);
    elseif ismember(name, vectors)
      error('sparse_ap:usage', 'the option %s needs one number per point', name);
    else
      warning('sparse_ap:option', 'the option %s is unknown, and was ignored', name);
      used = 1 + isNumeric;
    end
    given = given(used + 1:end);
  end
end

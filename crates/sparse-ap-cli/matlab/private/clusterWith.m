function [idx, netsim, dpsim, expref, unconverged, info] = clusterWith(s, p, options)
%CLUSTERWITH Runs sparse-ap cluster with the struct that parseOptions gives.

  has = @(name) any(isfield(options, name));
  if ~has('preset') && ~has({'clusters', 'within', 'paths', 'points', 'effort'})
    options.preset = 'matlab';
  end
  if has('within') && ~isempty(p)
    error('sparse_ap:usage', 'a threshold takes the place of the preference, so give [] for that');
  end
  [file, cleanup] = scratchFolder();
  words = [{'cluster', '-o', file('result.mat')}, saveInput(s, p, options, file), flags(options, file)];
  if has({'details', 'plot'})
    words = [words, {'--details', file('scores.mat')}];
  end
  if has('details')
    words = [words, {'--details-idx', file('idx.mat')}];
  end
  info = runCommand(words, file);

  % The default preset searches on from wherever the messages got to.
  unconverged = ~info.converged && isfield(options, 'preset') && strcmpi(options.preset, 'matlab');
  if unconverged
    warning('sparse_ap:unconverged', 'the exemplars were still changing at the last iteration; the result is valid');
  end
  result = load(file('result.mat'));
  [info.cluster, info.similarity] = deal(result.cluster + 1, result.similarity);
  names = fieldnames(result);
  for level = names(strncmp(names, 'group', 5))'
    info.(level{1}) = result.(level{1}) + 1;
  end
  if has({'details', 'plot'})
    scores = load(file('scores.mat'));
  end
  if has('details')
    result = scores;
    history = load(file('idx.mat'));
    result.idx = history.idx;
  end
  if has('plot')
    figure();
    plot(scores.netsim);
    xlabel('iteration');
    ylabel('net similarity');
  end
  [idx, netsim, dpsim, expref] = deal(result.idx, result.netsim, result.dpsim, result.expref);
end

% Gives the words that name the input and the preference, and say how to read them.
function words = saveInput(s, p, options, file)
  has = @(name) any(isfield(options, name));
  words = {file('input.mat')};
  if ischar(p) || isa(p, 'string')
    [words, p] = deal([words, {['--preference=', char(p)]}], []);
  elseif ~isreal(p) || ~(isvector(p) || isempty(p))
    error('sparse_ap:usage', 'the preference must be a number, a vector or a rule');
  end
  p = full(double(p(:)));
  [s, layout] = prepareInput(s, numel(p), has('points'));
  words = [words, layout];
  if ~has('points')
    if isempty(p) && has('clusters') && ~has({'paths', 'distances'})
      p = sharedValue(s, layout);
    end
    sense = repmat({'--similarities'}, 1, ~has('distances'));
    direction = repmat({'--directed'}, 1, ~has({'directed', 'undirected', 'paths'}));
    words = [words, sense, direction];
  end
  if isempty(p)
    save(file('input.mat'), 's', '-v6');
  elseif has('points')
    save(file('input.mat'), 's', '-v6');
    save(file('p.mat'), 'p', '-v6');
    words = [words, {'--preferences', file('p.mat')}];
  else
    save(file('input.mat'), 's', 'p', '-v6');
    words = [words, {'--preference-variable', 'p'}];
  end
end

function words = flags(options, file)
  words = {};
  for name = setdiff(fieldnames(options), {'details'; 'plot'; 'sparse'})'
    [flag, value] = deal(['--', strrep(name{1}, '_', '-')], options.(name{1}));
    if strcmp(name{1}, 'priority')
      value = [(1:numel(value))', value];
    end
    if isnumeric(value)
      save(file([name{1}, '.mat']), 'value', '-v6');
      value = file([name{1}, '.mat']);
    end
    if ischar(value)
      flag = [flag, '=', value];
    end
    words{end + 1} = flag;
  end
end

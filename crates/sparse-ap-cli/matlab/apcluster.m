function [idx, netsim, dpsim, expref] = apcluster(s, p, varargin)
%APCLUSTER Affinity propagation, computed by the sparse-ap command.
%   [IDX, NETSIM, DPSIM, EXPREF] = APCLUSTER(S, P) clusters the similarities S at the preference P.
%   S is M x 3 triples (i, k, similarity), a full square matrix, or a sparse one whose stored entries
%   are the known pairs. P is one number or one per point. IDX(i) is the exemplar of point i.
%
%   APCLUSTER(S, P, ...) takes these options:
%     'maxits', N      the most iterations (1000)
%     'convits', N     stop once the exemplars have been the same for N iterations (100)
%     'dampfact', X    the damping, from 0.5 to below 1 (0.9)
%     'details'        return a column for each iteration, and a last one for the result
%     'plot'           plot the net similarity of each iteration
%     'nonoise'        add no noise to break ties
%     'seed', N        seed the noise (0)
%     'preset', NAME   'matlab' (the default here), or 'default' for the faster and better solver
%
%   The command is the one in the environment variable SPARSE_AP, or else sparse-ap on the PATH.

  if nargin < 2
    error('sparse_ap:usage', 'apcluster needs the similarities and a preference');
  end
  [flags, wantsDetails, wantsPlot] = parseOptions(varargin);
  [s, p, layout] = prepareInput(s, p);

  folder = tempname();
  mkdir(folder);
  cleanup = onCleanup(@() removeFolder(folder));
  file = @(name) fullfile(folder, name);
  save(file('input.mat'), 's', 'p', '-v6');
  flags = [flags, layout, ' --variable s --preference-variable p'];
  flags = [flags, ' -o ', quoted(file('result.mat')), ' --summary ', quoted(file('summary.json'))];
  if wantsDetails || wantsPlot
    flags = [flags, ' --details ', quoted(file('scores.mat'))];
  end
  if wantsDetails
    flags = [flags, ' --details-idx ', quoted(file('idx.mat'))];
  end
  program = getenv('SPARSE_AP');
  if isempty(program)
    program = 'sparse-ap';
  end
  [status, message] = system([quoted(program), ' cluster ', quoted(file('input.mat')), ' -q --directed --similarities', flags, ' 2>&1']);
  if status ~= 0
    error('sparse_ap:failed', '%s failed: %s', program, strtrim(message));
  end

  if ~isempty(strfind(fileread(file('summary.json')), '"converged": false'))
    warning('sparse_ap:unconverged', 'the exemplars were still changing at the last iteration; the result is valid');
  end
  result = load(file('result.mat'), 'idx', 'netsim', 'dpsim', 'expref');
  if wantsDetails || wantsPlot
    scores = load(file('scores.mat'));
  end
  if wantsDetails
    result = scores;
    history = load(file('idx.mat'));
    result.idx = history.idx;
  end
  if wantsPlot
    figure();
    plot(scores.netsim);
    xlabel('iteration');
    ylabel('net similarity');
  end
  [idx, netsim, dpsim, expref] = deal(result.idx, result.netsim, result.dpsim, result.expref);
end

function [flags, wantsDetails, wantsPlot] = parseOptions(options)
  [flags, preset, wantsDetails, wantsPlot] = deal('', 'matlab', false, false);
  while ~isempty(options)
    name = options{1};
    if ~ischar(name) && ~isa(name, 'string')
      error('sparse_ap:usage', 'an option must start with its name');
    end
    name = lower(char(name));
    used = 1;
    switch name
      case {'maxits', 'convits', 'dampfact', 'seed'}
        if numel(options) < 2 || ~isnumeric(options{2}) || ~isscalar(options{2})
          error('sparse_ap:usage', 'the option %s needs a number', name);
        end
        flags = sprintf('%s --%s=%.17g', flags, name, options{2});
        used = 2;
      case 'preset'
        if numel(options) < 2 || ~any(strcmp(options{2}, {'matlab', 'default'}))
          error('sparse_ap:usage', 'the preset must be ''matlab'' or ''default''');
        end
        preset = char(options{2});
        used = 2;
      case 'nonoise'
        flags = [flags, ' --nonoise'];
      case 'details'
        wantsDetails = true;
      case 'plot'
        wantsPlot = true;
      case 'sparse'
        % Every run is sparse.
      otherwise
        warning('sparse_ap:option', 'the option %s is unknown, and was ignored', name);
        used = 1 + (numel(options) > 1 && isnumeric(options{2}));
    end
    options = options(used + 1:end);
  end
  flags = [flags, ' --preset ', preset];
end

function [s, p, layout] = prepareInput(s, p)
  if ~isreal(s) || ~isreal(p) || ~isvector(p) || ndims(s) > 2
    error('sparse_ap:usage', 'the similarities must be a real matrix, and the preference a number or a vector');
  end
  [s, p] = deal(double(s), full(double(p(:))));
  isTriples = ~issparse(s) && size(s, 2) == 3;
  if isTriples && size(s, 1) == 3
    % A 3 x 3 matrix is three triples if its first two columns could be indices.
    ids = s(:, 1:2);
    isTriples = all(ids(:) >= 1 & ids(:) == round(ids(:)));
  end
  if isTriples && ~isempty(s)
    layout = ' --format edges --index-base 1';
  elseif isempty(s)
    [s, layout] = deal(sparse(numel(p), numel(p)), '');
  elseif size(s, 1) == size(s, 2)
    layout = ' --format matrix';
  else
    error('sparse_ap:usage', 'the similarities must be M x 3 or square, but are %d x %d', size(s, 1), size(s, 2));
  end
end

function text = quoted(text)
  if ispc()
    text = ['"', text, '"'];
  else
    text = ['''', strrep(text, '''', '''\'''''), ''''];
  end
end

function removeFolder(folder)
  files = dir(folder);
  for file = files(~[files.isdir])'
    delete(fullfile(folder, file.name));
  end
  rmdir(folder);
end

% Checks apcluster against the reference runs. Run it with: octave test_apcluster.m

here = fileparts(mfilename('fullpath'));
addpath(here);
warning('off', 'sparse_ap:unconverged');
references = fullfile(here, '..', '..', '..', 'fixtures', 'matlab-reference');
checked = 0;
for entry = dir(references)'
  file = @(name) fullfile(references, entry.name, name);
  if ~exist(file('details.csv'), 'file') || isfield(jsondecode(fileread(file('run.json'))), 'outcome')
    continue;
  end
  given = jsondecode(fileread(file('run.json')));
  [s, p] = deal(load(file('similarities.txt')), load(file('preferences.txt')));
  options = {'nonoise', 'maxits', given.maxits, 'convits', given.convits, 'dampfact', given.dampfact};
  [idx, netsim, dpsim, expref] = apclusterSparse(s, p, options{:});
  assert(idx, load(file('idx.txt')));
  assert([netsim, dpsim, expref], [given.netsim, given.dpsim, given.expref], 1e-6);

  [history, netsim, dpsim, expref] = apcluster(s, p, 'details', options{:});
  details = dlmread(file('details.csv'), ',', 1, 1);
  assert(size(history), [numel(p), given.iterations + 1]);
  assert(history(:, end), idx);
  assert([netsim; dpsim; expref](:, 1:end - 1)', details, 1e-9);
  assert(isnan(history(1, :)), isnan(netsim));
  checked = checked + 1;
end
assert(checked, 10);

x = [0; 1; 2; 10; 11; 12];
S = -(x - x') .^ 2;
for s = {S, single(S), sparse(S)}
  assert(apcluster(s{1}, -20), [2; 2; 2; 5; 5; 5]);
end
assert(apcluster(S(1:3, 1:3), -20, 'preset', 'default'), [2; 2; 2]);
assert(apcluster([1 2 -1; 3 2 -1; 2 1 -4], -5), [2; 2; 2]);
assert(apcluster([1 2 -1], [-5 -5 -5]), [2; 2; 3]);
assert(apcluster(zeros(0, 3), [-1; -1]), [1; 2]);
fail('apcluster(S, -1, ''dampfact'', 2)', 'damping');
fail('apcluster(S, [-1 -1])', 'one for each of 6');
disp('apcluster: all checks passed');

% Checks the functions that the command hands out. Run it with: octave test_apcluster.m

here = fileparts(mfilename('fullpath'));
toolbox = [tempname(), ' it''s'];
assert(system(['sparse-ap matlab -q "', toolbox, '"']), 0);
addpath(toolbox);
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
  [idx, netsim, dpsim, expref, unconverged] = apclusterSparse(s, p, options{:});
  assert(unconverged, given.iterations == given.maxits);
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
fail('apcluster(ones(5, 2), -1)', 'give ''points''');
fail('apcluster(''a.b'', -1)', 'real matrix');
fail('apcluster(false(17000), -1)', 'at most 2 GiB');
fail('apcluster(S, [-1 -1])', 'one for each of 6');

% Against every set of exemplars.
rand('seed', 1);
for points = [3, 7, 10]
  R = -100 * rand(points) .^ 3 .* ~eye(points);
  best = -Inf(1, points);
  for set = dec2bin(1:2 ^ points - 1)' == '1'
    best(sum(set)) = max(best(sum(set)), sum(max(R(~set, set), [], 2)));
  end
  [i, k, values] = find(R);
  for s = {R, [i, k, values]}
    [idx, netsim, dpsim, expref, pref] = apclusterK(s{1}, 2, 0);
    assert([numel(unique(idx)), dpsim, expref, netsim], [2, best(2), 2 * pref, dpsim + expref], 1e-9);
    [pmin, pmax] = preferenceRange(s{1}, 'exact');
    assert([pmin, pmax], [best(1) - best(2), max(values)], 1e-9);
    peaks = sort(max(R - diag(Inf(points, 1)), [], 2));
    assert(preferenceRange(s{1}), best(1) - sum(peaks(3:end)), 1e-9);
  end
end
line = (1:1001)';
assert(preferenceRange(-abs(line - line'), 'exact'), -125250);
assert(isnan(preferenceRange(sparse(4, 4))));
star = [1 2 5; 3 2 5; 4 2 5; 1 1 0];
[~, ~, dpsim] = apclusterK(star, 1);
assert([dpsim, preferenceRange(star), preferenceRange(sparse(star(:, 1), star(:, 2), star(:, 3), 4, 4))], [15, 5, 5]);
fail('apclusterK([1 2 -1; 2 3 -2; 3 4 -1; 4 5 -2], 1)', 'give ''paths''');
fail('apcluster(S, -1, ''within'', -4)', 'threshold');
fail('preferenceRange(S, ''quick'')', 'bound');
fail('apclusterK([1 2 -1; 3 4 -2], 1)', 'impossible');

assert(apcluster(S, 'min'), [2; 2; 2; 5; 5; 5]);
assert(apcluster(-S, -20, 'distances'), [2; 2; 2; 5; 5; 5]);
assert(apcluster(x, -20, 'points', 'details', false), [2; 2; 2; 5; 5; 5]);
assert(apclusterK(x, 2, 'points', true, 'weights', [9 1 1 1 1 9]), [1; 1; 1; 6; 6; 6]);
assert(apcluster(S, [], 'within', -4, 'priority', [0 0 1 1 0 0]), [3; 3; 3; 4; 4; 4]);
bits = logical([1 1 0 0; 1 1 1 0; 0 1 1 0; 0 0 0 1]);
for s = {bits, sparse(bits)}
  assert(apcluster(s{1}, [], 'points', 'metric', 'tanimoto', 'within', 0.6), [2; 2; 2; 4]);
end
chain = [1 2 1; 2 3 2; 3 4 1; 4 5 1];
assert(apclusterK(chain, 1, 'paths', 'distances'), [3; 3; 3; 3; 3]);
[~, netsim, ~, ~, ~, info] = apcluster(S, -0.5, 'merge_to', 2, 'certify');
assert(info.group == info.group(1), x < 5);
assert([info.upper_bound, max(info.cluster), max(info.group)], [netsim, 6, 2], 1e-6);
[~, ~, ~, ~, ~, info] = apcluster(S, -0.5, 'merge_to', '1,2');
assert([max(info.group), max(info.group2)], [1, 2]);
fail('apcluster(S, -1, ''weights'', ''heavy'')', 'one number per point');

confirm_recursive_rmdir(false);
rmpath(toolbox);
rmdir(toolbox, 's');
disp('apcluster: all checks passed');

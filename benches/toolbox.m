% Times the MATLAB functions: octave toolbox.m TRIPLES.txt
% It prints a line of tab-separated cells for each timing.

addpath(fullfile(fileparts(mfilename('fullpath')), '..', 'crates', 'sparse-ap-cli', 'matlab'));
warning('off', 'sparse_ap:unconverged');
s = dlmread(argv(){1});
p = median(s(:, 3));
calls = {
  '`apcluster`', @() apcluster(s, p)
  'with the default preset', @() apcluster(s, p, 'preset', 'default')
  '`apclusterK`', @() apclusterK(s, round(max(s(:, 1)) / 5))
  '`preferenceRange`', @() preferenceRange(s)
};
for call = calls'
  started = tic();
  call{2}();
  printf('%s\t%g\n', call{1}, toc(started));
end

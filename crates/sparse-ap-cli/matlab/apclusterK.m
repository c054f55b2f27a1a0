function [idx, netsim, dpsim, expref, pref, info] = apclusterK(s, k, varargin)
%APCLUSTERK Affinity propagation with exactly K clusters, computed by the sparse-ap command.
%   [IDX, NETSIM, DPSIM, EXPREF, PREF] = APCLUSTERK(S, K) finds K exemplars. PREF is a preference
%   that favours this many, at which NETSIM and EXPREF are counted. It is an error if the known pairs
%   allow no result with so few.
%
%   APCLUSTERK(S, K, PRC) is the same, since the count is exact and needs no tolerance in percent.
%
%   S, any further options and a sixth output, INFO, are as for APCLUSTER.
%
%   See also APCLUSTER, PREFERENCERANGE.

  if nargin < 2
    error('sparse_ap:usage', 'apclusterK needs the similarities and a number of clusters');
  end
  if ~isempty(varargin) && isnumeric(varargin{1})
    varargin(1) = [];
  end
  options = parseOptions([{'clusters', k}, varargin]);
  [idx, netsim, dpsim, expref, ~, info] = clusterWith(s, [], options);
  pref = info.similarity(idx(1, end));
end

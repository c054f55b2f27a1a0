function [idx, netsim, dpsim, expref, unconverged, info] = apclusterSparse(s, p, varargin)
%APCLUSTERSPARSE The same as sparse-ap's APCLUSTER, which always works on the known pairs alone.

  if nargin < 2
    error('sparse_ap:usage', 'apclusterSparse needs the similarities and a preference');
  end
  [idx, netsim, dpsim, expref, unconverged, info] = clusterWith(s, p, parseOptions(varargin));
end

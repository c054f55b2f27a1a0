function [idx, netsim, dpsim, expref] = apclusterSparse(s, p, varargin)
%APCLUSTERSPARSE The same as APCLUSTER, which always works on the known pairs alone.

  [idx, netsim, dpsim, expref] = apcluster(s, p, varargin{:});
end

function [idx, netsim, dpsim, expref, unconverged, info] = apcluster(s, p, varargin)
%APCLUSTER Affinity propagation, computed by the sparse-ap command.
%   [IDX, NETSIM, DPSIM, EXPREF] = APCLUSTER(S, P) clusters the similarities S at the preference P.
%   S is M x 3 triples (i, k, similarity), a full square matrix, or a sparse one whose stored entries
%   are the known pairs. P is one number, one per point, a rule such as 'median' or 'q0.1', or []
%   for the preset's own. IDX(i) is the exemplar of point i.
%
%   [..., UNCONVERGED, INFO] = APCLUSTER(...) also says whether the exemplars were still changing at
%   the last iteration. INFO holds the command's summary and notes, and each point's CLUSTER, its
%   SIMILARITY to its exemplar and any GROUP. Clusters and groups count from 1.
%
%   APCLUSTER(S, P, ...) takes the options of the original function:
%     'maxits', N      the most iterations (1000)
%     'convits', N     stop once the exemplars have been the same for N iterations (100)
%     'dampfact', X    the damping, from 0.5 to below 1 (0.9)
%     'details'        return a column for each iteration, and a last one for the result
%     'plot'           plot the net similarity of each iteration
%     'nonoise'        add no noise to break ties
%
%   It also takes those of the command. A switch may stand alone, or be followed by true or false.
%     'preset', NAME   'matlab', or 'default' for the faster and better solver. It is 'matlab' unless
%                      one of 'clusters', 'within', 'paths', 'points' and 'effort' is given
%     'clusters', K    exactly K exemplars
%     'within', T      the fewest exemplars that leave no point beyond T; P must be []. It goes with
%                      the switch 'distinct', and with 'priority', one number per point
%     'merge_to', K    also find K groups, or with 'auto' as many as the data suggests, finer at a
%                      higher 'resolution'. A text such as '10,auto' adds the level GROUP2
%     'paths'          the graph stands for all pairs by its shortest paths; see also 'squared' and
%                      'directed'
%     'weights', W     how many times each point counts
%     'certify'        prove how near the best possible the result is
%     'distances'      S holds distances
%     'undirected'     each edge runs both ways
%     'points'         the rows of S are features. It goes with 'metric', NAME, 'neighbors', K and
%                      'links', NAME, and with the switches 'standardize', 'exact' and 'silhouette'
%     'report', FILE   write a page of HTML about the result
%     'effort', N      1, 2 or 3: more time for a better result
%     'seed', N        seed the noise and the search (0)
%     'threads', N     the threads to use (all)
%
%   The command is the one in the environment variable SPARSE_AP, or else sparse-ap on the PATH.
%
%   See also APCLUSTERK, PREFERENCERANGE.

  if nargin < 2
    error('sparse_ap:usage', 'apcluster needs the similarities and a preference');
  end
  [idx, netsim, dpsim, expref, unconverged, info] = clusterWith(s, p, parseOptions(varargin));
end

function [file, cleanup] = scratchFolder()
%SCRATCHFOLDER A folder for the files that sparse-ap reads and writes, which lasts as long as CLEANUP.
%   FILE(NAME) is the path of one of them.

  folder = tempname();
  mkdir(folder);
  file = @(name) fullfile(folder, name);
  cleanup = onCleanup(@() removeFolder(folder));
end

function removeFolder(folder)
  files = dir(folder);
  for file = files(~[files.isdir])'
    delete(fullfile(folder, file.name));
  end
  rmdir(folder);
end

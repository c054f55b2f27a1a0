function summary = runCommand(words, file)
%RUNCOMMAND Runs sparse-ap with these arguments, and gives its summary. FILE is from scratchFolder.

  program = getenv('SPARSE_AP');
  if isempty(program)
    program = 'sparse-ap';
  end
  words = cellfun(@quoted, [{program}, words, {'-q', '--summary', file('summary.json')}], 'UniformOutput', false);
  [status, message] = system([strjoin(words, ' '), ' 2>&1']);
  if status ~= 0
    error('sparse_ap:failed', '%s failed: %s', program, strtrim(message));
  end
  summary = jsondecode(fileread(file('summary.json')));
  for note = summary.notes(:)'
    if ~isempty(strfind(note{1}, 'Jaccard'))
      warning('sparse_ap:jaccard', '%s', note{1});
    end
  end
end

function text = quoted(text)
  if ispc()
    text = ['"', text, '"'];
  else
    text = ['''', strrep(text, '''', '''\'''''), ''''];
  end
end

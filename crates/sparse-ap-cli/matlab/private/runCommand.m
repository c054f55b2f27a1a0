function summary = runCommand(words, file)
%RUNCOMMAND Runs sparse-ap with these arguments, and gives its summary. FILE is from scratchFolder.

  program = getenv('SPARSE_AP');
  if isempty(program)
    program = 'sparse-ap';
  end
  words = cellfun(@quoted, [{program}, words, {'-q', '--summary', file('summary.json')}], 'UniformOutput', false);
  [status, message] = system([strjoin(words, ' '), ' 2>&1']);
  if status ~= 0
    error('sparse_ap:failed', '%s failed: %s', program, reworded(strrep(message, [file('input.mat'), ': '], '')));
  end
  summary = jsondecode(fileread(file('summary.json')));
  for place = 1:numel(summary.notes)
    summary.notes{place} = reworded(summary.notes{place});
    if ~isempty(strfind(summary.notes{place}, 'Jaccard'))
      warning('sparse_ap:jaccard', '%s', summary.notes{place});
    end
  end
end

% The command's flags as the names of options.
function text = reworded(text)
  text = regexprep(strtrim(text), {'^error: ', '--merge-to', '--(\w+)', ' -p\>'}, {'', '--merge_to', '''$1''', ' p'});
end

function text = quoted(text)
  if ispc()
    text = ['"', text, '"'];
  else
    text = ['''', strrep(text, '''', '''\'''''), ''''];
  end
end

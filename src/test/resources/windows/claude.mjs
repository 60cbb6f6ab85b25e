// Stands in for Claude Code: the commands that the installer runs, and a run that answers with its arguments.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const words = process.argv.slice(2);
const command = words.join(' ');

function set(name, section, key, value) {
  const file = `${process.env.USERPROFILE}/${name}`;
  const json = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  writeFileSync(file, JSON.stringify({ ...json, [section]: { ...json[section], [key]: value } }));
}

if (command === '--version') {
  console.log('2.1.358 (Claude Code)');
} else if (words[0] === 'mcp') {
  set('.claude.json', 'mcpServers', words[4], words[5] && JSON.parse(words[5]));
} else if (command.startsWith('plugin marketplace add')) {
  set('.claude/settings.json', 'extraKnownMarketplaces', 'agent-bridge', { source: { path: words[3] } });
} else if (command.startsWith('plugin install')) {
  set('.claude/settings.json', 'enabledPlugins', words[2], true);
} else if (words[0] === '-p') {
  const session_id = 'c1a0de00-0000-4000-8000-000000000001';
  console.log(JSON.stringify({ type: 'result', subtype: 'success', is_error: false, result: command, session_id }));
}

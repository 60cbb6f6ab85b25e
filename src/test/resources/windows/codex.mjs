// Stands in for Codex: a run that answers with its arguments.
const text = process.argv.slice(2).join(' ');

console.log(JSON.stringify({ type: 'item.completed', item: { type: 'agent_message', text } }));
console.log(JSON.stringify({ type: 'turn.completed' }));

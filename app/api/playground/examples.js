// What each view opens with.

const SAMPLES = new Map([
  ["arithmetic", "12+34=46\n1024*768=786432\n355/113=3.1415929"],
  ["selfies", "[C][C][=Branch1][C][=O][O][C][=C][C][=C][C][=C][Ring1][=Branch1][Xe]"],
  ["quantum", "A qubit in |ψ⟩<|quantum|>"],
  ["patch", "[PATCH_START]-[VAR] = 1\n+[VAR] = 2[PATCH_END]"],
]);

const PROSE = `Tokenizers cut text into pieces that a model can count: unbelievably, 3.14159 too.
Ça marche aussi en français, 日本語でも, and with emoji 🦩.
def square(x): return x ** 2`;

export function exampleText({ name, status, special_tokens }) {
  if (status === "untrained") return Object.values(special_tokens).join("");
  return SAMPLES.get(name) ?? PROSE;
}

export const EXAMPLE_CHAT = `{
  "messages": [
    { "role": "system", "content": "Answer in one line." },
    { "role": "user", "content": "Why is the sky blue?" }
  ]
}`;

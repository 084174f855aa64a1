import { codex } from './hosts.js';
import { tellStory } from './story.js';

await tellStory(codex);

import { opencode } from './hosts.js';
import { tellStory } from './story.js';

await tellStory(opencode);

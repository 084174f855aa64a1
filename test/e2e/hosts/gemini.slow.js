import { gemini } from './hosts.js';
import { tellStory } from './story.js';

await tellStory(gemini);

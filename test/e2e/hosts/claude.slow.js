import { claude } from './hosts.js';
import { tellStory } from './story.js';

await tellStory(claude);

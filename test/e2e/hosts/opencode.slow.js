import { opencode } from './hosts.js';
import { tellStory, testPolicyRule } from './story.js';

await tellStory(opencode, (desk, chat) => testPolicyRule(desk, opencode, chat));

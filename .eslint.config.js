import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

export default ts.config(
  { ignores: ['dist', '.tap', '.venv'] },
  js.configs.recommended,
  {
    files: ['**/*.ts'],
    extends: [ts.configs.strict],
    rules: { '@typescript-eslint/explicit-module-boundary-types': 2 },
  },
  { languageOptions: { globals: globals.node } },
);

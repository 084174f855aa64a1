# What agents may not do in this repository. docs/reference/rules-file.md has the form.
rules:
  - deny: npm publish
    why: a maintainer makes each release
  - ask: git push --force
  - deny: [yarn add, pnpm add, bun add]
    why: use npm install, which keeps package-lock.json
  - protect: '/test/released/*/**'
    why: these are the stored files of earlier releases, which must keep opening as they are

# Newer versions of Hermes take a person's own wording from <home>/locales, and some builds come with none.
cli:
  tui:
    approval_once: Allow once
    approval_always: Add to permanent allowlist
    approval_deny: Deny
gateway:
  exec_approval:
    text_body: "Approve {command}? {reason}\n"
    text_choice_last: ' or /deny. '

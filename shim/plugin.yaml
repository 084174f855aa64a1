name: scar
version: 0.4.0
description: Remembers the command you denied and stops that shape before it runs again. Needs the scar daemon.
license: MIT
kind: standalone
requires_hermes: '>=0.19.0'
provides_tools: [scar_check, scar_list, scar_forget, scar_deny]
provides_hooks:
  - pre_tool_call
  - post_tool_call
  - transform_tool_result
  - pre_approval_request
  - post_approval_response
  - pre_gateway_dispatch
  - subagent_start
  - pre_llm_call
  - transform_llm_output

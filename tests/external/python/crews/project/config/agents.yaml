clerk:
  role: Clerk
  goal: Help
  backstory: Careful

repo:
  namespace: firstcall
  api: v2.0

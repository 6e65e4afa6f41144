repo:
  namespace: hopcast
  api: v2.0

apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tokenserve
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: tokenserve }

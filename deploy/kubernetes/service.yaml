apiVersion: v1
kind: Service
metadata:
  name: tokenserve
spec:
  selector: { app: tokenserve }
  ports:
    - { name: http, port: 80, targetPort: http }

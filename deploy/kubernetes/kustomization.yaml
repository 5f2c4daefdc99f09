# A lasting coordinator and its workers. They need the Secret linkfold-access: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - coordinator.yaml
  - workers.yaml

labels:
  - pairs:
      app.kubernetes.io/name: linkfold
    includeSelectors: true

# Name here the image that you pushed.
images:
  - name: linkfold
    newName: linkfold
    newTag: 0.1.0

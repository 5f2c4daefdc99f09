apiVersion: apps/v1
kind: Deployment
metadata:
  name: linkfold-worker
spec:
  # No replicas here, so that applying this again keeps what `kubectl scale` has set.
  selector:
    matchLabels:
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels:
        app.kubernetes.io/component: worker
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # --grace, and ten seconds to deliver the results and hand back the rest.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: linkfold
          args:
            - worker
            - --access=/access/access.json
            - --grace=20s
          # The worker takes its --jobs and --memory from these limits.
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { cpu: "1", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: access, mountPath: /access, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        # Folds go to external models through temporary files.
        - name: tmp
          emptyDir: {}
        - name: access
          secret:
            secretName: linkfold-access
            defaultMode: 0440
            # The Secret's other file is the coordinator's private key.
            items:
              - { key: access.json, path: access.json }

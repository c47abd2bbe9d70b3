# Needs an image with the project installed in /project, the agent and a browser; a ReadWriteMany claim for the results;
# and a secret with the agent's key. A pod that is lost is replaced, and resumes its shard.
# Afterwards, where the claim is mounted: npx qa-bench merge /results/qa-bench-*
apiVersion: batch/v1
kind: Job
metadata:
  name: qa-bench
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 3
  # Two pods must not work on one shard.
  podReplacementPolicy: Failed
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      containers:
        - name: shard
          image: your-image
          workingDir: /project
          command:
            - sh
            - -c
            - |
              shard=$(expr "$JOB_COMPLETION_INDEX" + 1)
              exec node_modules/.bin/qa-bench run --shard "$shard/$SHARDS" --run-id "$JOB_NAME-$shard"
          env:
            # The same as completions.
            - { name: SHARDS, value: "4" }
            - name: JOB_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/job-name']
            - { name: BENCHMARK_AGENTS, value: codex }
            - { name: BENCHMARK_RESULTS_DIR, value: /results }
          envFrom:
            - secretRef: { name: qa-bench-keys }
          resources:
            requests: { cpu: "2", memory: 4Gi }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: qa-bench-results }

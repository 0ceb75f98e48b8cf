stages:
  transfer:
    cmd: >-
      lmgraft transfer "${model}" "${corpus}" --steps ${steps} --seed ${seed} --no-report --out dvc-model
    deps:
      - ${corpus}
    outs:
      - dvc-model
  evaluate:
    cmd: python scripts/metrics.py dvc-model "${model}" "${test}" > metrics.json
    deps:
      - dvc-model
      - ${test}
      - scripts/metrics.py
    metrics:
      - metrics.json:
          cache: false

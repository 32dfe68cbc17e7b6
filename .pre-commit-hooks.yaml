- id: credcheck-scan
  name: credcheck scan
  description: Refuse a commit that holds a secret or an injected instruction.
  entry: credcheck scan --staged
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0

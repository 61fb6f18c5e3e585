# Judge a result with: skeptic ratify contract.yaml
# Keep this file outside the repository, or commit it on the base before the work starts.
claim: Retry returns the last error
domain: ordinary # money, deploy, schema and security take three skeptics

# The base decides which tests run and what they expect. Ground truth is the base's
# too, whatever the result did to it. List under may_change what the work may alter.
base: main
ground_truth: ["**/*_test.go"]

# Files of the repository, or beside this contract. The diff from base is always evidence.
evidence: [retry.go, README.md]

criteria:
  # A check settles its criterion, and no model can overrule it.
  - id: tests
    must: The unit tests pass
    check: {run: [go, test, ./...]}
  - id: no-todo
    must: No TODO is left in retry.go
    check: {file: retry.go, lacks: TODO}
  # With no check, a skeptic tries to refute it. That needs SKEPTIC_MODEL.
  - id: docs
    must: The README describes the new behaviour

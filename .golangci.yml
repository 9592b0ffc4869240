version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, revive, testifylint, unconvert, unparam, usestdlibvars]
  settings:
    errorlint:
      comparison: false
    misspell:
      ignore-rules: [behaviour]
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck, disableChecksOnMethods]
        - name: package-comments
        - name: indent-error-flow
        - name: receiver-naming
        - name: var-naming
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]

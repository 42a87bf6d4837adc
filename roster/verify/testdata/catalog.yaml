registry:
  old:
    image: oci:../../testdata/demo:0.4.0
    description: Nine tools for notes.
  admin:
    image: oci:../../testdata/demo:0.8.0
    description: Fifteen tools for notes.
    env: [{name: FIELDNOTES_ADMIN, value: "true"}]

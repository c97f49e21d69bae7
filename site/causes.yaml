# An example of a site's own causes and advice. Copy it to /etc/firstcall/causes.yaml, or to
# etc/firstcall/causes.yaml beside firstcall's bin, edit it, and check it with `firstcall doctor`.
# docs/causes.md describes the keys.

causes:
  - id: licence-server
    when:
      doing: network
      peer: "*:27000"
    summary: waiting for the licence server
    evidence: "{program} waited {time} for a licence from {peer}."
    advice: Ask for the licence in the job script, so that the job starts when one is free.
    link: https://docs.example.org/licences

advice:
  - when:
      finding: [python-search, slow-storage]
    advice: Here, install software under /global/common, which the nodes cache.
    link: https://docs.example.org/software

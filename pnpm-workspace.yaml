packages:
  - apps/*
  - packages/*
  - tools/*

allowBuilds:
  node: true
  esbuild: false
  koffi: false
  lmdb: false
  msgpackr-extract: false

job "files" {
  meta {
    text   = file("files/a.txt")
    base64 = filebase64("./files/sub/b.txt")
    exists = "${fileexists("files/a.txt")} ${fileexists("files/none")}"
    flat   = join(",", fileset("files", "*.txt"))
    deep   = join(",", fileset("files", "**/*.{txt,yml}"))
    nested = join(",", fileset(".", "files/*/[a-c].t?t"))
    none   = join(",", fileset("nowhere", "*"))
  }
}

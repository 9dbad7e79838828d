# Names that the file does not define wait for run time.
locals {
  later = "${NOMAD_TASK_DIR}/${local["file"]}"
  file  = "a.txt"
}

job "references" {
  meta {
    local = local.later
    r00 = "${NOMAD_ALLOC_ID}"
    r01 = "${ NOMAD_ALLOC_DIR }/x"
    r02 = "${NOMAD_PORT_a  }"
    r03 = "${attr.unique.network.ip-address}:${meta.a-b}"
    r04 = "${env["a.b"]} ${node.unique.name}"
    r05 = "${attr.cpu.0} ${meta[1]}"
    r06 = attr.kernel.name
    r07 = upper("${node.class}")
    r08 = "${upper(node.class)}"
    r09 = "${true ? NOMAD_A : "b"}"
    r10 = "${NOMAD_A == "x"}"
    r11 = "{\"port\": ${NOMAD_PORT_a}}"
    r12 = "{ ${NOMAD_A} }"
  }
}

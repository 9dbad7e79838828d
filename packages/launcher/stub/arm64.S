/* The arm64 twin of x64.S, which describes the table. */
  .set RECORD, 0x410000
  .set FIRST_STEP, 0x410200

  .text
  mov x20, #RECORD
  add x19, x20, #(FIRST_STEP - RECORD)
next:
  ldr w8, [x19]
  ldp x0, x1, [x19, #16]
  ldp x2, x3, [x19, #32]
  ldp x4, x5, [x19, #48]
  svc #0
  stp w19, w0, [x20]
  ldp w9, w10, [x19, #4]
  ldr w11, [x19, #12]
  cmp x0, #0
  csel w11, w10, w11, eq
  csel w19, w9, w11, lt
  b next

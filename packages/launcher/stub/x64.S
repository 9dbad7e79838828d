/* Walks a table of system calls (see src/table.ts). It uses no stack, so a cloned child simply carries on.
   struct step { u32 number, on_error, on_zero, on_positive; u64 argument[6]; }
   After each call, the step's address and its result are stored at RECORD, where a later step can write them out. */
  .set RECORD, 0x410000
  .set FIRST_STEP, 0x410200

  .text
  mov $FIRST_STEP, %ebx
next:
  mov (%rbx), %eax
  mov 16(%rbx), %rdi
  mov 24(%rbx), %rsi
  mov 32(%rbx), %rdx
  mov 40(%rbx), %r10
  mov 48(%rbx), %r8
  mov 56(%rbx), %r9
  syscall
  mov %ebx, RECORD
  mov %eax, RECORD + 4
  mov 12(%rbx), %ecx
  test %rax, %rax
  cmovz 8(%rbx), %ecx
  cmovs 4(%rbx), %ecx
  mov %ecx, %ebx
  jmp next

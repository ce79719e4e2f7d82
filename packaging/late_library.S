// tools/late-libraries defines LIBRARY, and adds a `forward` for each of its functions.

// The function jumps through a slot, which at first leads to `resolve`. The slot is followed by the function's name.
.macro forward name
  .section .data.\name, "aw"
  .balign 8
1: .quad resolve
  .asciz "\name"
  .section .text.\name, "ax"
  .globl \name
  .hidden \name
  .type \name, @function
\name:
  lea 1b(%rip), %r11
  jmp *(%r11)
.endm

  .section .note.GNU-stack, "", @progbits
  .section .rodata
library: .asciz LIBRARY
complaint: .asciz "Tilewave: %s\n"

// Fills the slot at r11, and goes on to the function with the arguments as they came.
  .text
resolve:
  .irp register, rdi, rsi, rdx, rcx, r8, r9, r11
  push %\register
  .endr
  sub $64, %rsp
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
  movq %xmm\i, 8 * \i(%rsp)
  .endr
  lea library(%rip), %rdi
  mov $1, %esi  // RTLD_LAZY
  call dlopen@PLT
  test %rax, %rax
  jz missing
  mov %rax, %rdi
  mov 64(%rsp), %rsi
  add $8, %rsi
  call dlsym@PLT
  test %rax, %rax
  jz missing
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
  movq 8 * \i(%rsp), %xmm\i
  .endr
  add $64, %rsp
  .irp register, r11, r9, r8, rcx, rdx, rsi, rdi
  pop %\register
  .endr
  mov %rax, (%r11)
  jmp *%rax

// The runtime takes no GPU unless it can load the libraries, so this needs a broken one.
missing:
  call dlerror@PLT
  mov %rax, %rdx
  lea complaint(%rip), %rsi
  mov $2, %edi
  xor %eax, %eax
  call dprintf@PLT
  call abort@PLT

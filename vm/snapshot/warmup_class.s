# Embeds the compiled Warmup.java, so that the VM alone can make a snapshot.
  .section .rodata
  .globl warmupClassStart, warmupClassEnd
warmupClassStart:
  .incbin "Warmup.class"
warmupClassEnd:
  .section .note.GNU-stack, "", @progbits

        .data
        .balign 8
        .globl  ddrBlobStart, ddrBlobEnd
ddrBlobStart:
        .incbin "vm.ddr"
ddrBlobEnd:

        .section .note.GNU-stack, "", @progbits

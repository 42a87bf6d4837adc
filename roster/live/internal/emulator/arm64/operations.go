package arm64

// The tables of Advanced SIMD. Where a pattern leaves U free, the row stands for
// a signed instruction and an unsigned one, as QADD does for SQADD and UQADD.

var threeSameOperations = []operation{
	{match(". .. 00000"), bhs, none, same, hadd},
	{match(". .. 00001"), bhsd, bhsd, same, qadd},
	{match(". .. 00010"), bhs, none, same, rhadd},
	{match(". .. 00100"), bhs, none, same, hsub},
	{match(". .. 00101"), bhsd, bhsd, same, qsub},
	{match(". .. 00110"), bhsd, b64, same, cmgt}, // and CMHI
	{match(". .. 00111"), bhsd, b64, same, cmge}, // and CMHS
	{match(". .. 01000"), bhsd, b64, same, shl},
	{match(". .. 01001"), bhsd, bhsd, same, qshl},
	{match(". .. 01010"), bhsd, b64, same, rshl},
	{match(". .. 01011"), bhsd, bhsd, same, qrshl},
	{match(". .. 01100"), bhs, none, same, most},
	{match(". .. 01101"), bhs, none, same, least},
	{match(". .. 01110"), bhs, none, same, abd},
	{match(". .. 01111"), bhs, none, same, onto(add, abd)}, // ABA
	{match("0 .. 10000"), bhsd, b64, same, add},
	{match("1 .. 10000"), bhsd, b64, same, sub},
	{match("0 .. 10001"), bhsd, b64, same, cmtst},
	{match("1 .. 10001"), bhsd, b64, same, cmeq},
	{match("0 .. 10010"), bhs, none, same, mla},
	{match("1 .. 10010"), bhs, none, same, mls},
	{match("0 .. 10011"), bhs, none, same, mul},
	{match("1 .. 10011"), b8, none, same, pmul},
	{match(". .. 10100"), bhs, none, paired, most},
	{match(". .. 10101"), bhs, none, paired, least},
	{match("0 .. 10110"), hs, hs, signed, qdmulh(0)},
	{match("1 .. 10110"), hs, hs, signed, qdmulh(1)}, // SQRDMULH
	{match("0 .. 10111"), bhsd, none, paired, add},

	{match("0 0. 11000"), sd, none, float, fmaxnm},
	{match("0 1. 11000"), sd, none, float, fminnm},
	{match("1 0. 11000"), sd, none, float | paired, fmaxnm},
	{match("1 1. 11000"), sd, none, float | paired, fminnm},
	{match("0 0. 11001"), sd, none, float, fmla},
	{match("0 1. 11001"), sd, none, float, fmls},
	{match("0 0. 11010"), sd, none, float, fadd},
	{match("0 1. 11010"), sd, none, float, fsub},
	{match("1 0. 11010"), sd, none, float | paired, fadd},
	{match("1 1. 11010"), sd, sd, float, fabd},
	{match("0 0. 11011"), sd, sd, float, fmulx},
	{match("1 0. 11011"), sd, none, float, fmul},
	{match("0 0. 11100"), sd, sd, float, fcmeq},
	{match("1 0. 11100"), sd, sd, float, fcmge},
	{match("1 1. 11100"), sd, sd, float, fcmgt},
	{match("1 0. 11101"), sd, sd, float, facge},
	{match("1 1. 11101"), sd, sd, float, facgt},
	{match("0 0. 11110"), sd, none, float, fmax},
	{match("0 1. 11110"), sd, none, float, fmin},
	{match("1 0. 11110"), sd, none, float | paired, fmax},
	{match("1 1. 11110"), sd, none, float | paired, fmin},
	{match("0 0. 11111"), sd, sd, float, newtonStep(halves(4), 0)},  // FRECPS
	{match("0 1. 11111"), sd, sd, float, newtonStep(halves(3), -1)}, // FRSQRTS
	{match("1 0. 11111"), sd, none, float, fdiv},
}

var threeDifferentOperations = []operation{
	{match(". .. 0000"), bhs, none, long, add},
	{match(". .. 0001"), bhs, none, wide, add},
	{match(". .. 0010"), bhs, none, long, sub},
	{match(". .. 0011"), bhs, none, wide, sub},
	{match("0 .. 0100"), bhs, none, narrow, upperHalf(add, 0)}, // ADDHN
	{match("1 .. 0100"), bhs, none, narrow, upperHalf(add, 1)}, // RADDHN
	{match(". .. 0101"), bhs, none, long, onto(add, abd)},      // ABAL
	{match("0 .. 0110"), bhs, none, narrow, upperHalf(sub, 0)}, // SUBHN
	{match("1 .. 0110"), bhs, none, narrow, upperHalf(sub, 1)}, // RSUBHN
	{match(". .. 0111"), bhs, none, long, abd},
	{match(". .. 1000"), bhs, none, long, mla},
	{match("0 .. 1001"), hs, hs, long, onto(qadd, qdmull)}, // SQDMLAL
	{match(". .. 1010"), bhs, none, long, mls},
	{match("0 .. 1011"), hs, hs, long, onto(qsub, qdmull)}, // SQDMLSL
	{match(". .. 1100"), bhs, none, long, mul},
	{match("0 .. 1101"), hs, hs, long, qdmull},
	{match("0 .. 1110"), b8, none, long, pmul},
}

// In twoRegisterOperations, the second operand is zero.
var twoRegisterOperations = []operation{
	{match(". .. 00010"), bhs, none, paired | long, add},
	{match(". .. 00011"), bhsd, bhsd, same, qaddMixed}, // SUQADD, USQADD
	{match("0 .. 00100"), bhs, none, same, cls},
	{match("1 .. 00100"), bhs, none, same, clz},
	{match("0 .. 00101"), b8, none, same, cnt},
	{match("1 00 00101"), b8, none, same, not},
	{match("1 01 00101"), b16, none, same, rbit},
	{match(". .. 00110"), bhs, none, paired | long, onto(add, add)}, // ADALP
	{match("0 .. 00111"), bhsd, bhsd, signed, qabs},
	{match("1 .. 00111"), bhsd, bhsd, signed, swapped(qsub)}, // SQNEG
	{match("0 .. 01000"), bhsd, b64, signed, cmgt},
	{match("1 .. 01000"), bhsd, b64, signed, cmge},
	{match("0 .. 01001"), bhsd, b64, signed, cmeq},
	{match("1 .. 01001"), bhsd, b64, signed, swapped(cmge)}, // CMLE
	{match("0 .. 01010"), bhsd, b64, signed, swapped(cmgt)}, // CMLT
	{match("0 .. 01011"), bhsd, b64, signed, abd},           // ABS
	{match("1 .. 01011"), bhsd, b64, signed, swapped(sub)},  // NEG
	{match("0 .. 10010"), bhs, none, narrow, add},           // XTN
	{match("1 .. 10010"), bhs, bhs, narrow | signed, qshlu}, // SQXTUN
	{match("1 .. 10011"), bhs, none, long, shll},
	{match(". .. 10100"), bhs, bhs, narrow, qadd}, // QXTN
	{match("0 1. 11100"), b32, none, same, urecpe},
	{match("1 1. 11100"), b32, none, same, ursqrte},

	{match("0 1. 01100"), sd, sd, float, fcmgt},
	{match("1 1. 01100"), sd, sd, float, fcmge},
	{match("0 1. 01101"), sd, sd, float, fcmeq},
	{match("1 1. 01101"), sd, sd, float, swapped(fcmge)}, // FCMLE
	{match("0 1. 01110"), sd, sd, float, swapped(fcmgt)}, // FCMLT
	{match("0 1. 01111"), sd, none, float, fabs},
	{match("1 1. 01111"), sd, none, float, fneg},
	{match("0 0. 10110"), hs, none, float | narrow, fcvtn},
	{match("1 0. 10110"), b32, b32, float | narrow, fcvtxn},
	{match("0 0. 10111"), hs, none, float | long, fcvtl},
	{match("0 0. 11000"), sd, none, float, frint(toNearest)},
	{match("0 1. 11000"), sd, none, float, frint(toPositive)},
	{match("1 0. 11000"), sd, none, float, frint(tiesAway)},
	{match("0 0. 11001"), sd, none, float, frint(toNegative)},
	{match("0 1. 11001"), sd, none, float, frint(toZero)},
	{match("1 0. 11001"), sd, none, float, frintx},
	{match("1 1. 11001"), sd, none, float, frinti},
	{match(". 0. 11010"), sd, sd, float, fcvt(toNearest)},
	{match(". 1. 11010"), sd, sd, float, fcvt(toPositive)},
	{match(". 0. 11011"), sd, sd, float, fcvt(toNegative)},
	{match(". 1. 11011"), sd, sd, float, fcvt(toZero)},
	{match(". 0. 11100"), sd, sd, float, fcvt(tiesAway)},
	{match(". 0. 11101"), sd, sd, float, cvtf},
	{match("0 1. 11101"), sd, sd, float, frecpe},
	{match("1 1. 11101"), sd, sd, float, frsqrte},
	{match("0 1. 11111"), none, sd, float, frecpx},
	{match("1 1. 11111"), sd, none, float, fsqrt},
}

// The scalar forms of acrossOperations reduce a pair.
var acrossOperations = []operation{
	{match(". .. 00011"), bhs, none, long, add},
	{match(". .. 01010"), bhs, none, same, most},
	{match(". .. 11010"), bhs, none, same, least},
	{match("0 .. 11011"), bhs, b64, same, add},
	{match("1 0. 01100"), b32, sd, float, fmaxnm},
	{match("1 1. 01100"), b32, sd, float, fminnm},
	{match("1 0. 01101"), none, sd, float, fadd},
	{match("1 0. 01111"), b32, sd, float, fmax},
	{match("1 1. 01111"), b32, sd, float, fmin},
}

// In shiftOperations, the second operand is the distance, negative to the right.
var shiftOperations = []operation{
	{match(". .. 00000"), bhsd, b64, same, shl},             // SHR
	{match(". .. 00010"), bhsd, b64, same, onto(add, shl)},  // SRA
	{match(". .. 00100"), bhsd, b64, same, rshl},            // RSHR
	{match(". .. 00110"), bhsd, b64, same, onto(add, rshl)}, // RSRA
	{match("1 .. 010.0"), bhsd, b64, same, shiftInsert},     // SRI, SLI
	{match("0 .. 01010"), bhsd, b64, same, shl},
	{match("1 .. 01100"), bhsd, bhsd, signed, qshlu},
	{match(". .. 01110"), bhsd, bhsd, same, qshl},
	{match("0 .. 10000"), bhs, none, narrow, shl},            // SHRN
	{match("1 .. 10000"), bhs, bhs, narrow | signed, qshlu},  // SQSHRUN
	{match("0 .. 10001"), bhs, none, narrow, rshl},           // RSHRN
	{match("1 .. 10001"), bhs, bhs, narrow | signed, qrshlu}, // SQRSHRUN
	{match(". .. 10010"), bhs, bhs, narrow, qshl},            // QSHRN
	{match(". .. 10011"), bhs, bhs, narrow, qrshl},           // QRSHRN
	{match(". .. 10100"), bhs, none, long, shl},              // SHLL
	{match(". .. 11100"), sd, sd, float, cvtf},
	{match(". .. 11111"), sd, sd, float, fcvt(toZero)},
}

var byElementOperations = []operation{
	{match("1 .. 0000"), hs, none, same, mla},
	{match("0 .. 0001"), sd, sd, float, fmla},
	{match(". .. 0010"), hs, none, long, mla},
	{match("0 .. 0011"), hs, hs, long, onto(qadd, qdmull)}, // SQDMLAL
	{match("1 .. 0100"), hs, none, same, mls},
	{match("0 .. 0101"), sd, sd, float, fmls},
	{match(". .. 0110"), hs, none, long, mls},
	{match("0 .. 0111"), hs, hs, long, onto(qsub, qdmull)}, // SQDMLSL
	{match("0 .. 1000"), hs, none, same, mul},
	{match("0 .. 1001"), sd, sd, float, fmul},
	{match("1 .. 1001"), sd, sd, float, fmulx},
	{match(". .. 1010"), hs, none, long, mul},
	{match("0 .. 1011"), hs, hs, long, qdmull},
	{match("0 .. 1100"), hs, hs, same, qdmulh(0)},
	{match("0 .. 1101"), hs, hs, same, qdmulh(1)}, // SQRDMULH
}

file(GENERATE OUTPUT trefoil.icd INPUT trefoil.icd.in)

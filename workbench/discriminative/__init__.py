"""Training a GMM to tell the reference from its rivals: MMI, MPE, MPFE and MCE."""

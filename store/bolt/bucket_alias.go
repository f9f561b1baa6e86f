package bolt

const bucketGrams = bucketBloom

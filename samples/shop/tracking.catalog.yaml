# A replication: the courier's change records, merged into one row per parcel.
# All *.catalog.yaml files in a folder make one catalog, so this one adds to shop.catalog.yaml.
#
#   tidemark load                                              bring the records
#   tidemark merge                                             merge them
#   tidemark query "select * from shop.parcel_changes_view"    current, even between merges

sources:
  shop:
    objects:
      public.parcel_changes:
        mergeStrategy: append
        watermark: changed_at
        loadGroup: sales

replications:
  tracking:
    schema: shop # where the records are loaded
    timestampField: changed_at # a parcel's latest record wins, in whatever order they arrive
    changeField: op # I, U or D
    deleteType: soft # a withdrawn parcel stays in shop.parcel_changes_merge, with _deleted set
    mergePeriod: 5m # for tidemark schedule
    tables:
      parcel_changes:
        candidateKey: [order_id]

from msapandas.accessor import MsaAccessor

__all__ = ["MsaAccessor"]

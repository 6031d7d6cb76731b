<scene version="3.0.0">
  <default name="depth" value="3"/>
  <include filename="view.inc"/>
  <emitter type="constant"><rgb name="radiance" value="0.3"/></emitter>
  <shape type="sphere">
    <point name="center" value="4 5 8"/>
    <float name="radius" value="3"/>
    <emitter type="area"><rgb name="radiance" value="6"/></emitter>
  </shape>
  <shape type="sphere">
    <point name="center" value="-1.9 0.9 0"/>
    <float name="radius" value="0.85"/>
    <bsdf type="plastic"><rgb name="diffuse_reflectance" value="0.7 0.3 0.1"/></bsdf>
  </shape>
  <shape type="sphere">
    <point name="center" value="0 0.9 0"/>
    <float name="radius" value="0.85"/>
    <bsdf type="plastic">
      <rgb name="diffuse_reflectance" value="0.7 0.3 0.1"/>
      <boolean name="nonlinear" value="true"/>
      <float name="int_ior" value="1.9"/>
    </bsdf>
  </shape>
  <shape type="sphere">
    <point name="center" value="1.9 0.9 0"/>
    <float name="radius" value="0.85"/>
    <bsdf type="roughplastic">
      <float name="alpha" value="0.3"/>
      <texture type="bitmap" name="diffuse_reflectance">
        <string name="filename" value="colors.png"/>
      </texture>
    </bsdf>
  </shape>
  <shape type="sphere">
    <point name="center" value="-1.9 -0.9 0"/>
    <float name="radius" value="0.85"/>
    <bsdf type="roughplastic">
      <string name="distribution" value="ggx"/>
      <rgb name="diffuse_reflectance" value="0.1"/>
      <rgb name="specular_reflectance" value="1 0.5 0.2"/>
    </bsdf>
  </shape>
  <shape type="sphere">
    <point name="center" value="0 -0.9 0"/>
    <float name="radius" value="0.85"/>
    <bsdf type="roughdielectric"><float name="alpha" value="0.3"/></bsdf>
  </shape>
  <shape type="sphere">
    <point name="center" value="1.9 -0.9 0"/>
    <float name="radius" value="0.85"/>
    <bsdf type="roughdielectric">
      <string name="distribution" value="ggx"/>
      <float name="alpha" value="0.5"/>
      <string name="int_ior" value="diamond"/>
    </bsdf>
  </shape>
</scene>
